"""The law of each row's held-out score, over the training sets that a data set contains.

This is expectation propagation averaged over subsamples, after Malzahn and Opper, "An Approximate
Analytical Approach to Resampling Averages", JMLR 4 (2003).
"""
