"""The layout's kernels never allocate, so they need not count references."""

from functools import partial

from lifecircuit import kernels

kernel = partial(kernels.kernel, _nrt=False)
