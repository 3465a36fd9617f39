"""What all learners share: candidate tests, and the kernels that search them."""
