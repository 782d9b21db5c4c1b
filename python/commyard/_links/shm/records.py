"""The records of shm://, and the sizes of its flow control."""

import struct

FRAME, MESSAGE, RELEASE, CREDIT, ASK, REGION, READY = range(1, 8)
_RECORD = struct.Struct("<II")
RECORD_BYTES = _RECORD.size
pack_record, unpack_record = _RECORD.pack, _RECORD.unpack_from
DESCRIPTOR = struct.Struct("<IIQQ")
WINDOW = 4 * 2**20
CREDIT_STEP = WINDOW // 4
# What a message costs beyond its bytes.
OVERHEAD = 256
