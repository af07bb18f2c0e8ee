"""Has a large language model answer a question for a sample of posts."""
