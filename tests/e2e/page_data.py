"""The data in a report's page, which is compressed."""

import base64
import gzip
import json
import re

PACKED = re.compile(rb'(?<=id="data">)"([A-Za-z0-9+/=]+)"')


def unpacked(output):
    """Any output of ccprof's, with a page's data as plain JSON, so that it can be searched."""
    return PACKED.sub(lambda match: gzip.decompress(base64.b64decode(match[1], validate=True)), output)


def data_of(page):
    return json.loads(unpacked(b'id="data">' + PACKED.search(page)[0]).partition(b">")[2])
