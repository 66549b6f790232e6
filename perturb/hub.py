"""A quick question to the Hugging Face Hub, asked before the slow libraries try and retry."""

from perturb.errors import Unavailable

PROBE_SECONDS = 5


def latest_commit(repository: str, filename: str, *, kind: str = "model", revision: str | None = None) -> str:
    """The commit that the Hub serves for a repository, or `Unavailable` within a few seconds."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        url = hf_hub_url(repository, filename, repo_type=kind, revision=revision)
        return get_hf_file_metadata(url, timeout=PROBE_SECONDS).commit_hash or "main"
    except Exception as error:
        if kind == "dataset" and isinstance(error, RemoteEntryNotFoundError):
            return "main"  # the repository answered, and a data set needs no particular file
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else type(error).__name__
        raise Unavailable(f"{repository} could not be fetched from huggingface.co ({cause})") from error
