"""Recognition of sound while it arrives."""
