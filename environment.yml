# The one environment for `make env` and for `conda env create -f environment.yml`.
# The solver picks CUDA builds of PyTorch and detectron2 where it finds an NVIDIA driver.
name: textdet
channels:
  - conda-forge
dependencies:
  - python 3.13.*  # the newest that detectron2 is built for
  - detectron2 0.6.*
  - pytorch >=2.9,<2.11
  - torchvision >=0.24,<0.26
  - timm >=1.0,<2
  - safetensors >=0.4,<1
  - fvcore >=0.1.5,<0.2
  - pycocotools >=2.0,<3
  - tensorboard >=2.16,<3
  - numpy >=2.2,<3
  - scipy >=1.13,<2
  - shapely >=2.1,<3
  - py-opencv >=4.11,<6 headless*
  - pillow >=11,<14
  - fonttools >=4.50,<5
  - pyyaml >=6,<7
  - jinja2 >=3.1,<4
  - tabulate >=0.9,<1
  - tqdm >=4.66,<5
  - pip >=24
  - setuptools >=77,<82  # TensorBoard and detectron2's model zoo import pkg_resources
