"""What is known about names before any post is read. An entity is named by its first spelling."""

# NER finds names, and so misses the things that the debate is about. These are always listed.
CORE_TERMS = [
    ["climate change", "climatechange"],
    ["global warming", "globalwarming"],
    ["climate crisis", "climatecrisis", "climate emergency"],
    ["fossil fuels", "fossil fuel", "fossilfuels"],
    ["greenhouse gases", "greenhouse gas", "GHG"],
    ["carbon dioxide", "CO2", "CO₂"],
    ["carbon tax", "carbon taxes", "carbon price", "carbon pricing"],
    ["carbon capture"],
    ["emissions"],
    ["methane"],
    ["net zero", "net-zero", "netzero"],
    ["renewables", "renewable energy"],
    ["solar power", "solar energy", "solar panels", "solar panel"],
    ["wind power", "wind energy", "wind turbines", "wind farms", "wind farm"],
    ["nuclear power", "nuclear energy"],
    ["coal"],
    ["oil"],
    ["natural gas"],
    ["electric vehicles", "electric vehicle", "electric cars", "electric car", "EVs"],
    ["sea level", "sea levels", "sea-level"],
    ["deforestation"],
    ["heat wave", "heat waves", "heatwave", "heatwaves"],
    ["wildfires", "wildfire"],
    ["drought", "droughts"],
    ["Paris Agreement", "Paris Accord"],
    ["Green New Deal"],
    ["IPCC"],
]

# Spellings that no rule could join, and public bodies whose name is also their account's.
# These are listed only if the posts name them.
KNOWN_NAMES = [
    ["US", "U.S.", "U.S", "USA", "U.S.A.", "United States", "United States of America", "America",
     "American", "Americans"],
    ["UK", "U.K.", "United Kingdom", "Britain", "Great Britain", "British", "Brits"],
    ["EU", "E.U.", "European Union"],
    ["UN", "U.N.", "United Nations"],
    ["UAE", "United Arab Emirates"],
    ["France", "French"],
    ["Netherlands", "Dutch"],
    ["Norway", "Norwegian", "Norwegians"],
    ["Denmark", "Danish"],
    ["Spain", "Spanish"],
    ["Saudi Arabia", "Saudi", "Saudis"],
    ["New Zealand", "NZ"],
    ["Republicans", "Republican", "GOP", "Republican Party", "Repubs"],
    ["Democrats", "Democrat", "Dems", "Dem", "Democratic", "Democratic Party", "Democrat Party"],
    ["Conservative Party", "Tories", "Tory"],
    ["Green Party", "Greens"],
    ["Supreme Court", "SCOTUS"],
    ["AOC", "Alexandria Ocasio-Cortez", "Ocasio-Cortez"],
    ["EPA", "E.P.A.", "Environmental Protection Agency"],
    ["WHO", "World Health Organization", "World Health Organisation"],
    ["NASA"], ["NOAA"], ["FEMA"], ["UNFCCC"], ["Greenpeace"],
    ["Exxon", "ExxonMobil", "Exxon Mobil"],
    ["BP", "British Petroleum"],
    ["Chevron"], ["Tesla"],
    ["Fox News", "Fox"],
    ["New York Times", "NYT", "NY Times"],
    ["Washington Post", "WaPo"],
    ["BBC"], ["CNN"], ["Reuters"],
    ["COVID", "COVID-19", "coronavirus"],
    ["AI", "A.I.", "artificial intelligence"],
    ["electric vehicles", "EV"],
    ["greenhouse gases", "GHGs", "greenhouse gasses"],
    ["carbon capture", "CCS"],
    ["global warming", "AGW"],
    ["Paris Agreement", "Paris Accords", "Paris Climate Agreement", "Paris Climate Accord",
     "Paris Climate Accords", "Paris Climate Deal", "Paris Deal"],
    ["Green New Deal", "GND"],
    ["IPCC", "Intergovernmental Panel on Climate Change"],
]  # fmt: skip

# Known spellings that are everyday words in lower case.
KNOWN_WORDS = {"democratic", "greens"}

# Everyday words that may start a person's name, as "Vote" in "Vote Harris" does not.
GIVEN_NAMES = {
    "al", "art", "bill", "bob", "chuck", "don", "drew", "frank", "gene", "grace", "grant", "guy",
    "hope", "hunter", "jack", "mark", "max", "may", "pat", "ray", "rich", "rob", "rose", "will",
}  # fmt: skip

# Longer names that hold a known one and mean something else.
LOOKALIKES = [
    "North America", "South America", "Central America", "Latin America", "North American",
    "South American", "Latin American", "Native American", "Native Americans",
    "Scientific American", "Bank of America", "British Columbia", "Democratic Republic",
]  # fmt: skip

# NER takes these for names.
CHATTER = {
    "afaik", "aka", "amp", "bs", "btw", "eli5", "fyi", "gtfo", "ht", "htt", "http", "https", "idk",
    "iirc", "imho", "imo", "lmao", "lmfao", "lol", "nah", "nope", "n't", "n’t", "omg", "op", "rip",
    "rt", "smh", "stfu", "tbh", "tldr", "ugh", "wow", "wtf", "ya", "yea", "yeah", "yep", "yup",
}  # fmt: skip
