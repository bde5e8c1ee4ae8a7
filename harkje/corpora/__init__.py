"""Speech corpora: their readers, checks and manifests."""
