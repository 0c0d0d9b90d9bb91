"""The numbers of a finished result. `report` puts them into words, and `results` joins the two."""
