"""The reader finds images and opens none, so these files are empty."""

from pathlib import Path

import pytest

import curvecast as cc

IMAGES = ["0/a.PNG", "0/deep/b.jpeg", "1/c.webp", "1/d.tif"]


@pytest.fixture
def make(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(folder, names):
        paths = [tmp_path / folder / name for name in names]
        for path in reversed(paths):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        return list(map(str, paths))

    return make


@pytest.mark.parametrize("format", [None, "images"])
def test_subfolders_are_classes(make, format):
    paths = make("photos", IMAGES)
    loose = make("photos", ["loose.jpg", "0/._a.PNG", ".cache/e.png", "1/Thumbs.db"])[:1]
    rows = cc.read("photos", format=format)
    assert (rows.X.to_dict("list"), rows.y.tolist()) == ({"image": paths}, list("0011"))
    assert rows.unlabelled.image.tolist() == loose
    assert "Skipped 3 files: hidden, or no image." in rows.origin.notes
    assert cc.read("photos", **rows.origin.arguments).X.equals(rows.X)


def test_links_are_followed_once(make):
    make("photos", IMAGES[:2])
    make("elsewhere", ["c.png", "d.png"])
    Path("photos/1").symlink_to("../elsewhere")
    Path("photos/0/circle").symlink_to("..")
    assert cc.read("photos").y.tolist() == list("0011")


def test_splits_are_named_one_by_one(make):
    make("set/train", IMAGES)
    test = make("set/val", ["1/e.png"])
    more = make("more", ["f.png", "g.png"])
    with pytest.raises(cc.InputError, match=r"are splits.*set.train, .*--test"):
        cc.read("set")
    rows = cc.read("set/train", test="set/val", unlabelled="more")
    assert (rows.test[0].image.tolist(), rows.test[1].tolist()) == (test, ["1"])
    assert rows.unlabelled.image.tolist() == more
    with pytest.raises(cc.InputError, match="no subfolders"):
        cc.read("more")
    with pytest.raises(cc.InputError, match="table of the images' paths"):
        cc.read("more", labels="labels.csv")


def test_too_many_images_are_refused(make, monkeypatch):
    make("photos", IMAGES)
    monkeypatch.setattr("curvecast.io.limits.MOST_IMAGES", 3)
    with pytest.raises(cc.InputError, match="more images than the limit of 3"):
        cc.read("photos")


def test_a_figure_among_parquet_parts_makes_no_folder_of_images(make, write):
    make("parts", ["curve.png"])
    write("parts/0.parquet", {"x": [1.5, 2, 7], "y": [3, 1, 4]})
    rows = cc.read("parts")
    assert rows.y.tolist() == [3, 1, 4]
    assert "Skipped 1 file not named as a Parquet part." in rows.origin.notes


@pytest.mark.parametrize("separator", "/\\")
@pytest.mark.parametrize("folder", ["set", "."])
def test_a_tables_paths_become_absolute(make, write, separator, folder):
    make("set", ["t.csv"])
    paths = make(folder, IMAGES)
    cells = [*(name.replace("/", separator) for name in IMAGES), "https://example.com/e.png", ""]
    write("set/t.csv", {"label": ["a", "b"] * 3, "file": cells})
    rows = cc.read("set/t.csv", test="set/t.csv")
    assert rows.X.file.tolist() == rows.test[0].file.tolist() == [*paths, *cells[4:]]


def test_names_of_absent_images_stay(make, write):
    make(".", IMAGES[:1])
    assert cc.read(write("t.csv", {"file": IMAGES, "y": list("abab")})).X.file.tolist() == IMAGES


def test_labels_are_joined_on_the_paths_as_typed(make, write):
    paths = make("set", IMAGES)
    labels = write("y.csv", {"file": IMAGES[::-1], "y": list("bbaa")})
    rows = cc.read(write("set/t.csv", {"file": IMAGES}), labels=labels, categorical="file")
    assert (rows.X.file.tolist(), rows.y.tolist()) == (paths, list("aabb"))
