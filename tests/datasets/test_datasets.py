import numpy as np
import pytest

from regressionlab import datasets
from tests.masters import SHARED_DATA, model

STARS = "u,g,r,i,z,class,redshift\n1,2,3,4,5,STAR,0.5\n-9999,2,3,4,5,QSO,1.5\n"


def test_the_tables_have_their_known_sizes():
    assert len(datasets.penguins().body_mass_g) == 333
    assert (len(datasets.challenger().temp_F), datasets.challenger().any_damage.sum()) == (23, 7)
    assert datasets.nist("Longley").x.shape == (16, 6)
    assert datasets.nist("Misra1a").starts.tolist() == [[500, 1e-4], [250, 5e-4]]
    assert np.allclose(datasets.diabetes().X.std(axis=0), 1)


def test_stars_are_simulated_unless_the_file_is_there(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert datasets.stars().X.shape == (100_000, 6)
    assert "SIMULATED" in datasets.stars().source
    (tmp_path / "star_classification.csv").write_text(STARS + "\n", "utf-8-sig", newline="\r\n")
    assert datasets.stars().X.tolist() == [[1, 2, 3, 4, 5, 0.5], [-9999, 2, 3, 4, 5, 1.5]]
    assert datasets.stars().y.tolist() == ["STAR", "QSO"]


@pytest.mark.parametrize(
    ("text", "cause"), [(STARS.replace("class", "kind"), "'class'"), (STARS + "1,2", "Line 4")]
)
def test_a_faulty_catalogue_is_explained(tmp_path, text, cause):
    (tmp_path / "stars.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        datasets.stars(tmp_path / "stars.csv")


def test_the_real_catalogue():
    path = SHARED_DATA / "sdss17_first29999.csv"
    if not path.exists():
        pytest.skip("needs the SDSS rows, which the project may not hold")
    sky = datasets.stars(path)
    X, y = model("drop_missing")(sky.X, sky.y)
    assert X.shape == (29_999, 6)
    assert X[0].tolist() == [23.87882, 22.2753, 20.39501, 19.16573, 18.79371, 0.6347936]
    assert set(y) == {"GALAXY", "QSO", "STAR"}
    assert not model("has_duplicates")(X)
    assert model("has_duplicates")(np.vstack([X, X[17]]))
    assert model("is_functional")(X, y)
