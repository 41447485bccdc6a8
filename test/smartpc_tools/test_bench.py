from smartpc_tools.cli import main


def test_the_classifier_table_has_ratios_to_the_yardstick(tmp_path, tiny_model, capsys):
    yardstick = tmp_path / "yardstick.py"
    yardstick.write_text("def seconds_per_object(views, device, repeats):\n    return 1.0\n")
    options = ["--only", "classifier", "--seconds", "0", "--model", str(tiny_model), "--yardstick", str(yardstick)]
    assert main(["bench", *options]) == 0
    _, _, *rows = capsys.readouterr().out.strip().splitlines()
    assert len(rows) == 17
    for *_, per_second, _, baseline, ratio in map(str.split, rows):
        assert baseline == "1000.0"
        assert abs(float(ratio) - float(per_second)) <= 0.6


def test_the_segmenter_is_timed_against_open3d_on_frames_that_hold_objects(capsys, monkeypatch):
    monkeypatch.setattr("smartpc_tools.bench.segmenter.IMAGE_WIDTHS", [640])
    assert main(["bench", "--only", "segment", "--seconds", "0"]) == 0
    _, _, *rows = capsys.readouterr().out.strip().splitlines()
    assert len(rows) == 3
    for *_, objects, theirs, ours, ratio, moving, _, still, _ in map(str.split, rows):
        assert int(objects) >= 8 and min(float(moving), float(still)) > 0
        assert abs(float(ratio) - float(theirs) / float(ours)) < 0.05 + 0.03 * float(ratio)


def test_the_map_and_teaching_are_timed(capsys):
    assert main(["bench", "--only", "map", "--seconds", "0"]) == 0
    rows = capsys.readouterr().out.strip().splitlines()[2:]
    assert len(rows) == 5 and all(float(row.split()[-2]) > 0 for row in rows)
