"""Reads an archive with python3-otf2, and prints its stacks in the collapsed format."""
import collections
import sys

import otf2

counts = collections.Counter()
with otf2.reader.open(sys.argv[1]) as trace:
    for location, sample in trace.events:
        attributes = {key.name: value for key, value in sample.attributes.items()}
        names = []
        context = sample.calling_context
        while context is not None:
            names.append(context.region.name)
            context = context.parent
        counts[";".join([location.name] + names[::-1])] += attributes.get("weight", 1)
for stack, count in counts.items():
    sys.stdout.buffer.write(f"{stack} {count}\n".encode())
