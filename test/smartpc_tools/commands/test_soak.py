import pytest

from smartpc_tools.cli import main

pytest.importorskip("rclpy", reason="needs ROS 2")


@pytest.mark.parametrize(("frames", "options"), [(600, []), (100, ["--raw"])])
def test_a_short_soak_is_answered_in_full(tiny_model, capsys, frames, options):
    main(
        ["soak", "--frames", str(frames), "--model", str(tiny_model), *options]
    )  # too short for memory to have settled
    report = capsys.readouterr().out
    assert f"ok     answered {frames} of {frames} frames, {frames // 100} of them malformed" in report
    assert "ok     exit status 0" in report
