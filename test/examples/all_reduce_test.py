"""usage: all_reduce_test.py ALL_REDUCE BACKEND..."""

import sys

from cases import devices, finish, verdict
from programs import output_of

for backend in devices(["cuda"], "NCCL works between two kernels"):
    said = output_of(backend, sys.argv[1])
    verdict("NCCL works between two kernels on cuda", said.splitlines()[-1].startswith(b"0 means are wrong"))
finish()
