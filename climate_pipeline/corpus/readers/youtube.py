"""YouTube's Data API: comment threads and comments."""

from collections.abc import Iterator

from climate_pipeline.corpus.readers.dates import parse_time
from climate_pipeline.corpus.readers.json_values import Json, at
from climate_pipeline.corpus.readers.post import Post
from climate_pipeline.corpus.repair import without_markup

FIELDS = {
    "text": "snippet.textOriginal", "id": "id", "parent_id": "snippet.parentId",
    "thread": "snippet.videoId", "author": "snippet.authorChannelId",
    "time": "snippet.publishedAt",
}  # fmt: skip

_SNIPPET_KEYS = ("topLevelComment", "textOriginal", "textDisplay")


def recognises(value: Json) -> bool:
    return any(at(value, "snippet", key) is not None for key in _SNIPPET_KEYS)


def posts(value: Json) -> Iterator[Post]:
    top = value["snippet"].get("topLevelComment", value)
    for comment in [top, *(at(value, "replies", "comments") or [])]:
        fields = comment["snippet"]
        name = fields.get("authorDisplayName")
        yield Post(
            fields.get("textOriginal") or without_markup(fields["textDisplay"]),
            "youtube",
            id=comment["id"],
            ref=comment["id"],
            native=True,
            parent_ref=fields.get("parentId"),
            thread=fields.get("videoId") or value["snippet"].get("videoId"),
            author=at(fields, "authorChannelId", "value") or name,
            handle=name,
            time=parse_time(fields.get("publishedAt")),
            source=fields,
        )
