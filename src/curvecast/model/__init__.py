"""What is learnt: data, spectra, losses, teachers and metrics."""
