"""How findings are shown: charts, sentences and the page."""
