from pathlib import Path

import pytest

from quat_interp import SettingError, Smoother
from quat_interp.motion import SETTINGS, Settings, read_params_file

PRESETS = sorted((Path(__file__).parents[2] / "config").glob("*.yaml"))


def test_integers_and_text_work_like_floats():
    typed = Settings(rate=200.0, max_angular_velocity=1.0, start_orientation=(0.0, 0.0, 0.0, 1.0))
    for rate, speed, start in ((200, 1, [0, 0, 0, 1]), ("2e2", "1", "[0, 0, 0, 1]")):
        given = Settings(rate=rate, max_angular_velocity=speed, start_orientation=start)
        assert repr(vars(given)) == repr(vars(typed))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("rate", value) for value in (0, -5, "fast", float("nan"), float("inf"), True, None)),
        ("mode", "spline"),
        ("limits", 2),
        ("renormalize_period", 1.5),
        ("start_orientation", [0, 0, 0, 0]),
        ("start_position", [0, 0]),
        ("child_frame", ""),
        ("child_frame", True),
    ],
)
def test_a_bad_value_is_named(name, value):
    with pytest.raises(SettingError, match=f"^{name} must be .*, got "):
        Smoother(**{name: value})


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(SettingError, match="did you mean max_angular_velocity"):
        Smoother(max_angular_velocty=1)


def test_every_shown_default_reads_back():
    assert {name: s.parse(s.shown_default) for name, s in SETTINGS.items()} == {
        name: s.default for name, s in SETTINGS.items()
    }


def test_automatic_values_follow_what_they_depend_on():
    settings = Settings(renormalize_period=7).changed(precision="float32", rate=500)
    assert (settings.tf_rate, settings.renormalize_tolerance) == (500, 3e-7)
    assert settings.renormalize_period == 7


def params(tmp_path, text, **options):
    (tmp_path / "p.yaml").write_text(text, encoding="utf-8")
    return read_params_file(tmp_path / "p.yaml", **options)


def test_a_params_file_gives_this_nodes_sections_in_order(tmp_path):
    text = """\ufeff
/**: {ros__parameters: {rate: 50, tf2_check_tolerance: 1e-6, use_sim_time: true}}
other: {ros__parameters: {gain: 3}}
arm: {quat_interp: {ros__parameters: {rate: 500, child_frame: y, start_position: [0, 0.5, 0]}}}
"""
    assert params(tmp_path, text) == {
        "rate": 500,
        "tf2_check_tolerance": 1e-6,
        "child_frame": "y",
        "start_position": (0, 0.5, 0),
    }
    assert params(tmp_path, text, namespace="/head")["rate"] == 50


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rate: 5", "no section for this node"),
        ("", "no section for this node"),
        ("/**: {ros__parameters: {rte: 5}}", "did you mean rate"),
        ("/**: {ros__parameters: {rate: fast}}", "rate must be"),
        ("/**: {ros__parameters: [", "line 1"),
    ],
)
def test_a_bad_params_file_is_named_with_the_cause(tmp_path, text, cause):
    with pytest.raises(SettingError, match=f"p.yaml: .*{cause}"):
        params(tmp_path, text)


def test_a_params_file_from_each_release_still_opens_whole():
    stored = Path(__file__).with_name("params-0.1.0.yaml")
    settings = Settings(**read_params_file(stored))
    assert len(settings.given) == 37
    assert (settings.rate, settings.mode, settings.body_frames) == (500, "timed", ("marker_*",))


def test_a_preset_is_found_by_name_from_anywhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_params_file("gimbal")["keep_level"] is True


def test_a_start_frame_is_not_silently_ignored_without_tf():
    with pytest.raises(SettingError, match="start_frame needs tf"):
        Smoother(start_frame="tool0")


def test_every_preset_loads_and_differs_from_the_rest():
    loaded = [repr(vars(Settings(**read_params_file(preset)))) for preset in PRESETS]
    assert len(set(loaded)) == len(PRESETS) >= 5


def test_settings_cannot_be_assigned_and_the_error_says_what_to_call():
    smoother = Smoother()
    with pytest.raises(AttributeError, match=r"configure\(max_angular_velocity=0.1\)"):
        smoother.settings.max_angular_velocity = 0.1
    assert smoother.settings == Settings() != Settings(max_bodies=3)
