"""Transcripts as files: text, JSON and subtitles."""
