"""The one training loop, for acoustic and language models, and the hardware that it runs on."""
