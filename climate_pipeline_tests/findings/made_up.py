import pandas as pd

HOSTILE = (
    "=cmd() <script>alert(1)</script> <img src=x onerror=alert(2)> =Evil<b> @secret_di "
    "and/or u/secret_ed twitter.com/secret_flo"
)


def tweets(count, first_day, first_id=10**18 + 1):
    """Of ten, one is off topic, one a retweet, two deny, and one more fools the model."""
    kinds = [
        *["Climate change is a hoax"] * 2,
        "Only fools call climate change a hoax",
        "RT @secret_gus: #ActOnClimate now",
        "Lunch was a hoax",
        "Hope says that Trump will change the climate",
        "I hope for less warming",
        *["The climate is warming"] * 3,
    ]
    return pd.DataFrame({
        "id": [str(first_id + 2 * number) for number in range(count)],
        "text": [f"{kinds[number % 10]} {number} {HOSTILE}" for number in range(count)],
        "created_at": pd.date_range(first_day, periods=count, freq="12h"),
        "author": [f"secret_{number % 97}" for number in range(count)],
        "Party": ["Red", "red ", *["=Blue<i>"] * 8] * (count // 10),
    })  # fmt: skip
