def test_the_default_model_finds_generated_text(tmp_path, textdet):
    """`make test-plain` runs this where there is no PyTorch."""
    textdet("synth", tmp_path / "set", "--count", 4)
    assert textdet("detect", tmp_path / "set", "--output", tmp_path / "found", "--draw").status == 0
    assert textdet("evaluate", tmp_path / "set", tmp_path / "found", "--json").json()["hmean"] > 0.8
