"""Statistics of events that need no matrix: Hamming nets and pair correlators."""
