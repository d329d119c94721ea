name: regressionlab
channels:
  - conda-forge
dependencies:
  # The large packages come from conda-forge. pip adds the rest, as pyproject.toml lists them.
  - python>=3.11
  - ipywidgets>=8.1
  - jupyterlab>=4.4
  - matplotlib-base>=3.9
  - nbgrader>=0.9.5,<0.10
  - numpy>=2
  - pandas>=2.2
  - scikit-learn>=1.5
  - scipy>=1.13
  - statsmodels>=0.14
  - sympy>=1.13
  - pip
  - pip:
      - --editable .[test]
