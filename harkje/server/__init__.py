"""The service: files, live captions and corrections over HTTP."""
