import pytest

import tagstudio
from tagstudio.errors import SettingError, TagStudioWarning
from tagstudio.project.saved_queries import save_query


def test_a_script_gets_the_matches_best_first(tmp_path, music_table, music_model, in_process):
    model, files = tagstudio.Model(music_model), sorted(music_table.parent.glob("*.wav"))[:10]
    predicted = tagstudio.predict(model, files, top=len(model.labels))
    flute = predicted["probability"][predicted["label"] == "instrument: flute"]
    threshold = music_model.thresholds[model.labels.index("instrument: flute")]
    with tagstudio.open_project(tmp_path / "a.tagstudio") as project:
        project.add(files)
        found = project.search("flautist, length<0:06", model=model)
        assert 0 < len(found["file"]) < 10
        expected = sorted(flute[flute >= threshold], reverse=True)
        assert found["score"].tolist() == pytest.approx(expected, abs=1e-3)
        save_query(project._store(), "Others", "no flute")
        assert len(project.search("Others")["file"]) == 10 - len(expected)
        assert project.search(f'"{files[3].name}"')["file"][0].endswith(files[3].name)
        with pytest.warns(TagStudioWarning, match="No tag or text matches “bagpipes”"):
            assert not len(project.search("bagpipes")["file"])
        with pytest.raises(SettingError, match="needs a number"):
            project.search("tempo>quick")
