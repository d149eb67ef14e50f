"""A logger that was killed leaves every whole row, and never a wrong one."""

import pytest

HEADER = "time,qx,qy,qz,qw,x,y,z\n"


def rows(count, z):
    return "".join(f"{n / 100},0,0,0.6,0.8,1,2,{z}\n" for n in range(count))


@pytest.mark.parametrize("padding", [0, 300])
@pytest.mark.parametrize("z", ["31.625", "-4500", "2.500000000e+01"])
def test_a_cut_anywhere_in_the_last_row_drops_it(read, z, padding):
    text = HEADER + rows(6, z)
    for end in range(len(HEADER + rows(5, z)) + 1, len(text) - 1):
        recording = read(text[:end] + "\0" * padding)
        assert recording.positions[:, 2].tolist() == [float(z)] * 5, text[:end]
        assert sum(recording.repairs.values()) == 1


def test_a_cut_in_the_last_part_of_a_quaternion_drops_the_row(read):
    text = "".join(f"0.{n} 1 2 3 0 0 0.247404 0.968912\n" for n in range(6))
    assert len(read(text[:-4])) == 5


def test_a_cut_is_seen_wherever_the_blocks_of_a_long_file_end(read):
    assert len(read(HEADER + rows(70_000, "31.625")[:-3])) == 69_999


def test_megabytes_of_zeros_after_the_last_row_cost_no_row(read):
    recording = read(rows(4, "3.5").replace(",", " ") + "\0" * 3_000_000, columns=HEADER.strip())
    assert len(recording) == 4
    assert "cut off" in recording.summary()


@pytest.mark.parametrize(
    "text",
    [
        HEADER + rows(6, "31.625").rstrip(),
        HEADER + rows(5, "0.30000000000000004") + "1,0,0,0,1,0,0,0.1234567",
        HEADER + rows(2, "0.25") + "1,0,0,0,1,0,0,1",
        "t,qx,qy,qz,qw\n" + "".join(f"0.{n},0,0,0.707,0.707\n" for n in range(5)) + "1,0,0,0,1",
        HEADER.replace("\n", ",load\n") + rows(5, "1,0.125") + "1,0,0,0,1,0,0,1,0.1",
    ],
    ids=["as long as the rest", "all that matters", "no pattern yet", "unit length", "not read"],
)
def test_a_whole_last_row_needs_no_line_break(read, text):
    recording = read(text)
    assert (len(recording), recording.repairs) == (text.count("\n"), {})
