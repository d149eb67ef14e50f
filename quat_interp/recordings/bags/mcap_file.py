"""An mcap file, by its index if it has one, and otherwise up to its last whole message."""

import io
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from typing import BinaryIO

import zstandard
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, Schema
from mcap.stream_reader import get_chunk_data_stream

from ..recording import RecordingError
from .storage import DEFINITION_FORMATS, RawMessage, Topic

_MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # Its kind and length.
_MESSAGE = struct.Struct("<H4xQ8x")  # Its channel and time of receipt.
_CHUNK = struct.Struct("<28xI")  # The length of its compression's name.
_CHUNK_SIZE_BYTES = 8
_DISK_BLOCK = 4096
_SCAN_BYTES = 1 << 20


class McapFile:
    missing = 0

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._size = file.seek(0, io.SEEK_END)
        self._written = _without_final_zeros(file, self._size)
        file.seek(max(self._size - len(_MAGIC), 0))
        self.cut = self._size <= len(_MAGIC) or file.read() != _MAGIC
        file.seek(0)
        if not _MAGIC.startswith(file.read(min(len(_MAGIC), self._written))):
            raise RecordingError("not an mcap file")
        file.seek(0)
        summary = None if self.cut else SeekingReader(file).get_summary()
        self._chunks = []
        if summary and summary.statistics and summary.statistics.channel_message_counts:
            schemas, self._channels = summary.schemas, summary.channels
            counts, self._chunks = summary.statistics.channel_message_counts, summary.chunk_indexes
        if not self._chunks or not self._channels or not schemas:
            self._chunks = []
            schemas, self._channels, counts = self._scan()
        self.topics = []
        for number, channel in self._channels.items():
            schema = schemas.get(channel.schema_id) or Schema(0, b"", "", "")
            is_defined = schema.encoding in DEFINITION_FORMATS
            definition = schema.data.decode(errors="replace") if is_defined else None
            described = schema.name, definition, channel.message_encoding
            self.topics.append(Topic(channel.topic, *described, counts.get(number, 0)))

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage]:
        names = {n: each.topic for n, each in self._channels.items() if each.topic in topics}
        spans = sorted(
            (chunk.chunk_start_offset, chunk.chunk_start_offset + chunk.chunk_length)
            for chunk in self._chunks
            if not chunk.message_index_offsets or names.keys() & chunk.message_index_offsets.keys()
        )
        for start, stop in spans if self._chunks else [(len(_MAGIC), self._size)]:
            for kind, body in self._records(start, stop):
                if kind == Opcode.MESSAGE:
                    channel, received_ns = _MESSAGE.unpack_from(body)
                    if channel in names:
                        yield names[channel], received_ns, body[_MESSAGE.size :]

    def _scan(self) -> tuple[dict[int, Schema], dict[int, Channel], dict[int, int]]:
        schemas, channels = {}, {}
        counts: Counter[int] = Counter()
        for kind, body in self._records(len(_MAGIC), self._size):
            if kind == Opcode.MESSAGE:
                counts[_MESSAGE.unpack_from(body)[0]] += 1
            elif kind == Opcode.SCHEMA:
                schema = Schema.read(ReadDataStream(io.BytesIO(body)))
                schemas[schema.id] = schema
            elif kind == Opcode.CHANNEL:
                channel = Channel.read(ReadDataStream(io.BytesIO(body)))
                channels[channel.id] = channel
        return schemas, channels, counts

    def _records(self, start: int, stop: int) -> Iterator[tuple[int, bytes]]:
        """The whole records between two offsets, with chunks unpacked."""
        self._file.seek(start)
        while start + _RECORD.size <= min(stop, self._written):
            kind, length = _RECORD.unpack(self._file.read(_RECORD.size))
            start += _RECORD.size
            # Zeros at the end of the file are disk blocks that a power cut left unwritten, unless
            # a record ends with them and with the file, and no block begins among them.
            next_block = self._written + -self._written % _DISK_BLOCK
            is_last = start + length == self._size <= next_block
            there = length if is_last else min(length, self._written - start)
            if kind in (Opcode.DATA_END, Opcode.FOOTER):
                return
            if not kind or (there < length and not self.cut):
                raise RecordingError(f"the file is damaged at byte {start:,}; try 'mcap recover'")
            body = self._file.read(there)
            start += length
            if kind == Opcode.CHUNK:
                yield from _split(_unpacked(body) if there == length else _salvaged(body))
            elif there == length:
                yield kind, body


def _split(data: bytes) -> Iterator[tuple[int, bytes]]:
    start = 0
    while start + _RECORD.size <= len(data):
        kind, length = _RECORD.unpack_from(data, start)
        start += _RECORD.size + length
        if start <= len(data):
            yield kind, data[start - length : start]


def _unpacked(body: bytes) -> bytes:
    chunk = Chunk.read(ReadDataStream(io.BytesIO(body)))
    stream, length = get_chunk_data_stream(chunk, validate_crc=True)
    return stream.read(length)


def _salvaged(body: bytes) -> bytes:
    """What there is of the records in a chunk that was cut off."""
    if len(body) < _CHUNK.size:
        return b""
    name_end = _CHUNK.size + _CHUNK.unpack_from(body)[0]
    compression, data = body[_CHUNK.size : name_end], body[name_end + _CHUNK_SIZE_BYTES :]
    if compression == b"zstd":
        return zstandard.ZstdDecompressor().decompressobj().decompress(data)
    return b"" if compression else data


def _without_final_zeros(file: BinaryIO, size: int) -> int:
    while size:
        start = file.seek(max(size - _SCAN_BYTES, 0))
        if kept := len(file.read(size - start).rstrip(b"\0")):
            return start + kept
        size = start
    return 0
