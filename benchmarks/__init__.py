"""Speed and accuracy, measured side by side in one run. See docs/benchmarks.md."""
