"""The schemas of the findings' tables."""

import pyarrow as pa

from climate_pipeline.corpus.schemas import LABELLED, POSTS
from climate_pipeline.questions import AGREEMENT
from climate_pipeline.schemas import FLAG, INTEGER, NUMBER, TEXT, column, columns_of

CORRECTED, MODEL_COUNT = "corrected", "model count"
BETWEEN_GROUPS, OVER_TIME, AGAINST_ALL = "between groups", "over time", "against all"
ENTITY, THEME, EMOTION = "entity", "theme", "emotion"
TERMS = "findings.topic_terms"
"""Among a row's conditions, the one that it holds a word for the topic."""

_task = column("task", "The question's name.")
_uid = column("uid", "The key of the post, or of the pair of a reply and its parent.")
_corpus, _label = columns_of(LABELLED, "corpus", "label")
_model = column("model", "Who answered: shipped, a model of this study, answers or llm.")
_predicted = column("predicted", "The model's label.")
_by = column("by", "all, platform, community or a column of yours.")
_method = column("method", f"'{CORRECTED}' by audit labels, or '{MODEL_COUNT}'.")
_audit_key = column("audit_key", "The row's key on an audit sheet.")
_condition = pa.struct({"task": TEXT, "holds": FLAG, "probability": NUMBER})
RETWEETS = column("retweets", "with or without.")
PERIOD = [
    column("period", "all, or its name. Undated posts are only in all."),
    column("start", "Its first moment, in UTC.", pa.timestamp("ms")),
    column("end", "The first moment after it.", pa.timestamp("ms")),
]

AUDIT_KEYS = pa.schema([
    _uid, column("about", "posts or replies."), POSTS.field("time"),
    column("wording", "A hash of the letters and digits of its text."), _audit_key,
    column("uid_key", "Its key on a sheet of format 1."),
])  # fmt: skip
AUDIT_LABELS = pa.schema([
    _task, _audit_key, *columns_of(LABELLED, "target", "label"), *columns_of(POSTS, "file", "line"),
    column("coder", "The file and the column that hold the label."),
    column("is_settled", "Whether it ends a disagreement between coders.", FLAG),
    column("uid", "The key of its post or pair. Empty if none matches."),
    column("found_by", "What tied it to that: key, key of format 1, or text."),
    column("text", "The post or the reply, as the sheet has it."),
    column("parent_text", "The reply's parent, as the sheet has it."),
])  # fmt: skip
OBSERVATIONS = pa.schema([
    _task, _uid,
    column("post_uid", "The key of the post, or of the pair's reply."),
    column("parent_uid", "The key of the pair's parent."),
    *columns_of(POSTS, "corpus", "platform", "id", "parent_id", "author", "time", "is_retweet"),
    column("counted", "Whether its conditions hold and no answer is missing.", FLAG),
    column("conditions", "What it takes to be counted, such as being on topic.",
        pa.list_(_condition)),
    column("groups", "One per breakdown.", pa.list_(pa.struct({"by": TEXT, "group": TEXT}))),
    _label, column("probabilities", "One per label.", pa.list_(NUMBER)), _model,
    column("author_cluster", "The same for all posts of one account.", INTEGER),
    column("thread_cluster", "The same within a thread, or for retweets of one text.", INTEGER),
    _audit_key,
    column("place", "Its place in the audit's random order, from 0 to 1.", NUMBER),
    column("stratum", "The model's label under which it is drawn. Null if it cannot be."),
])  # fmt: skip
TRENDS = pa.schema([
    _task, _corpus, _by,
    column("group", "Its value. Past the 30 largest, (others)."),
    RETWEETS, *PERIOD, _label,
    column("share", "Of the denominator.", NUMBER),
    column("low", "Lower end of the 95% interval. A model count's leaves out its errors.", NUMBER),
    column("high", "Its upper end.", NUMBER),
    _method,
    column("denominator", "The posts or replies that the question counts.", INTEGER),
    column("audit_labels", "How many of those have a usable audit label.", INTEGER),
    column("model_count", "The share that the model gives this label.", NUMBER),
    column("model_low", "Lower end of the model count's 95% sampling interval.", NUMBER),
    column("model_high", "Its upper end.", NUMBER),
    column("lowest", "The share if no blank row of the audit sample had this label.", NUMBER),
    column("highest", "The share if all had.", NUMBER),
    column("effective_rows", "How many independent rows the denominator is worth.", NUMBER),
    column("freedom", "The degrees of freedom that its authors and threads leave.", NUMBER),
    column("effective_labels", "How many plain labels the audit is worth, or infinity.", NUMBER),
])  # fmt: skip
COMPARISONS = pa.schema([
    column("task", f"The question's name, or sentiment, {THEME} or {EMOTION}."), _corpus,
    column("label", "The label, theme or emotion whose share is compared."),
    column("kind", f"'{BETWEEN_GROUPS}', '{OVER_TIME}' or '{AGAINST_ALL}'."),
    column("by", f"time, platform, community, a column of yours, {ENTITY}, {THEME} or stance."),
    column("group", "The group. Empty over time."),
    column("against", "The other group, or the rest. Empty over time."),
    column("share", "The group's share.", NUMBER),
    column("share_low", "Lower end of that share's own 95% interval.", NUMBER),
    column("share_high", "Its upper end.", NUMBER),
    column("against_share", "The other group's share.", NUMBER),
    column("rows", "The group's posts or replies. Over time, all that are dated.", INTEGER),
    column("against_rows", "The other's.", INTEGER),
    column("difference", "share minus against_share, or the rise of a straight line from the "
        "first period to the last.", NUMBER),
    column("low", "Lower end of its interval. All hold together 95 times in 100.", NUMBER),
    column("high", "Its upper end.", NUMBER),
    column("alpha", "The part of the 5% chance of error that this interval was given.", NUMBER),
    _method,
    column("is_clear", "Whether the interval leaves out 0.", FLAG),
])  # fmt: skip
AUDITED_ROWS = pa.schema([
    _task, _corpus, _uid,
    column("label", "The coders' label. Empty if they tie."), _predicted,
    column("weight", "How many counted rows it stands for. Empty if it corrects nothing.", NUMBER),
])  # fmt: skip
AUDIT_SUMMARY = pa.schema([
    _task, _corpus,
    column("labelled", "Rows of this corpus that coders have labelled.", INTEGER),
    column("usable", "Those that form a random sample of the counted rows.", INTEGER),
    column("is_corrected", "Whether they correct the overall share.", FLAG),
    column("unchecked", "Questions that decide what counts, but that coders have not answered."),
    column("unmatched", "Labelled rows that match no post.", INTEGER),
    column("other_target", "Rows that were labelled for another target.", INTEGER),
    column("coders", "Columns of labels that are no copies of each other.", INTEGER),
    column("double_coded", "Rows that more than one coder labelled.", INTEGER),
    column("alpha", "Krippendorff's alpha on those.", NUMBER),
    column("unsettled", "Those on which coders differ, and that nobody has settled.", INTEGER),
])  # fmt: skip
ACTIVE_AUTHORS = pa.schema([
    _task, _corpus, _label,
    column("authors", "Accounts with a counted row.", INTEGER),
    column("rows", "Their counted rows.", INTEGER),
    column("top_authors", "The most active 1% of the accounts, rounded up.", INTEGER),
    column("top_of_rows", "Their share of the rows.", NUMBER),
    column("top_of_label", "Their share of the rows to which the model gives this label.", NUMBER),
    column("share", "The model count over the rows.", NUMBER),
    column("share_by_author", "The same with one vote per account, split over its rows.", NUMBER),
])  # fmt: skip
REPLY_NETWORK = pa.schema([
    POSTS.field("platform"),
    column("source", "The pseudonym of who replies."),
    column("target", "The pseudonym of who is answered."),
    column("replies", "How many replies.", INTEGER),
    *(column(name, "Those with this label.", INTEGER) for name in AGREEMENT.labels),
    column("sign", "From -1, where all disagree, to 1, where all agree.", NUMBER),
])  # fmt: skip
MODEL_QUALITY = pa.schema([
    _task, _corpus, _model, LABELLED.field("provenance"), _label, _predicted,
    column("bin", "The top probability, rounded down to a tenth.", NUMBER),
    column("confidence", "Its mean.", NUMBER),
    column("rows", "How many test rows.", INTEGER),
])  # fmt: skip
