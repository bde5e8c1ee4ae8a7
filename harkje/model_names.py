"""What is behind a model's name, which is a folder or an id on the Hugging Face hub."""

from pathlib import Path

from harkje.resume import signature


def model_file(model: str, name: str) -> Path | None:
    """A file of a model's folder, or of a model on the hub. Whoever loads the model will say why there is none."""
    if (folder := Path(model)).exists() or folder.is_absolute():
        return folder / name if (folder / name).is_file() else None
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model, name))
    except Exception:  # the hub and its HTTP client each have their own
        return None


def model_version(model: str) -> str:
    """Changes when the model does. A hub model's files lie in a folder that is named for its commit."""
    return signature(Path(model)) if Path(model).exists() else str(model_file(model, "config.json"))
