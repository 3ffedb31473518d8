"""usage: heat_mpi_test.py HEAT HEAT_MPI BACKEND..."""

import os
import pathlib
import sys
import tempfile

from cases import devices, finish, verdict
from programs import output_of

# Open MPI asks for these in a container. MPICH is kept to this machine's shared memory.
os.environ |= {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "UCX_TLS": "self,sm",
}


def main(alone, together, *backends):
    with tempfile.NamedTemporaryFile(suffix=".png") as file:

        def result(backend, *command):
            # The size is no multiple of 4, and in that many steps some heat passes every border.
            said = output_of(backend, *command, "--size=34", "--steps=110", "--output", file.name)
            return said, pathlib.Path(file.name).read_bytes()

        for backend in devices(backends, "ranks give the result of one process"):
            expected = result(backend, alone)
            for ranks in (1, 2, 4):
                found = result(backend, "mpiexec", "-n", str(ranks), together)
                verdict(f"{ranks} ranks give the result of one process on {backend}", found, expected)
    finish()


main(*sys.argv[1:])
