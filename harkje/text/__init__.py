"""Text: from documents to spoken-form sentences in which each word has a language."""
