"""Real fits. They import no theory, so that agreement with it is evidence."""
