"""Words, figures and the page, from the records of finished results."""
