from tagstudio.project.store import Project
from tagstudio.project.vocabulary import label_uses, rename_labels
from tagstudio.workflows.adding import add_paths
from tests.support import hiss, write_wav


def test_a_table_that_is_imported_again_follows_each_renaming_once(tmp_path):
    rows = "file,start,end,label,score\na.wav,0,1,wren,0.9\na.wav,1,2,tit,0.8\n"
    (table := tmp_path / "results.csv").write_text(rows)
    with Project(tmp_path / "a.tagstudio") as project:
        add_paths(project, [write_wav(tmp_path / "a.wav", hiss(3)), table])
        rename_labels(project, ["wren"], "robin")
        rename_labels(project, ["tit"], "wren")
        table.write_text(rows + "a.wav,2,3,tit,0.7\n")
        add_paths(project, [table])
        assert {use.label: use.detections for use in label_uses(project)} == {"robin": 1, "wren": 2}
