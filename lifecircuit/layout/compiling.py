"""The layout's kernels never allocate, so they need not count references."""

from functools import partial

from lifecircuit.kernels import kernel as counting_kernel

kernel = partial(counting_kernel, _nrt=False)
