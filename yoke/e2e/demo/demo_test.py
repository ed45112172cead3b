from yoke.e2e.demo.demo import play


def test_every_act_plays(tmp_path, capsys):
    play(tmp_path, [])
    shown = capsys.readouterr().out
    assert "The model is scripted" in shown
    assert "def refund(" in shown
