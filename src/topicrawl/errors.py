"""The errors that topicrawl raises on purpose. Each message names the cause and the remedy."""


class TopicrawlError(Exception):
    """The base of all errors that a caller may want to catch."""


class InputError(TopicrawlError, ValueError):
    """An argument cannot be used. Nothing was changed."""


class FolderError(TopicrawlError):
    """A crawl folder or an output file cannot be read or written."""


class FolderBusyError(FolderError):
    """Another crawl is running in the folder."""


class CrawlError(TopicrawlError):
    """The crawl could not get going, as when no start page can be fetched."""


class ProviderError(TopicrawlError):
    """A search provider cannot be reached, or gives nothing of use."""


class InputWarning(UserWarning):
    """Some of the input was left out, or cut. The rest was used."""


class WrapperWarning(UserWarning):
    """A wrapper does not fit the page that it was applied to."""


class MissingExtraError(TopicrawlError, ImportError):
    """A feature needs an optional dependency."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        return (
            f"{feature} needs the '{extra}' extra. In your clone of topicrawl, run: pip install \".[{extra}]\" "
            f'(or: pipx install --force ".[{extra}]")'
        )
