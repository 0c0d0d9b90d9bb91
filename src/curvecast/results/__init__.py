"""What the library returns: records that also print, plot and save themselves."""
