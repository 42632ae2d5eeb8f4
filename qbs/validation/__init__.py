"""Statistical tests of a boson sampler, one module a test."""
