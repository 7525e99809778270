from setuptools import find_packages, setup

setup(
    name="textdet",
    version="0.4.0",
    description="Scene text detection on detectron2: CORE-Text, and EAST with a contrastive branch",
    license="Apache-2.0",
    license_files=["LICENSE"],
    python_requires=">=3.13",
    packages=[
        *find_packages(include=["textdet*", "core_text", "east_contrast"]),
        "textdet.configs",
    ],
    package_dir={"textdet.configs": "configs"},
    package_data={
        "": ["py.typed", "*.html"],
        "textdet": ["weights/*"],
        "textdet.configs": ["**/*.yaml"],
    },
    # Training also needs detectron2, which is not on PyPI: environment.yml has it and the rest.
    install_requires=[
        "fonttools>=4.50,<5",
        "jinja2>=3.1,<4",
        "numpy>=2.2,<3",
        "opencv-python-headless>=4.11,<6",
        "openvino>=2025.1,<2027",
        "pillow>=11,<14",
        "pycocotools>=2.0,<3",
        "pyyaml>=6,<7",
        "scipy>=1.13,<2",
        "shapely>=2.1,<3",
        "tabulate>=0.9,<1",
        "tqdm>=4.66,<5",
    ],
    extras_require={
        "export": ["onnx>=1.17,<2", "onnxruntime>=1.20,<2"],
        "bench": ["rapidocr>=3.10,<4"],
        "dev": [
            "hypothesis>=6.100,<7",
            "import-linter>=2.18,<3",
            "mypy>=1.11",
            "playwright>=1.45,<2",
            "pytest>=8",
            "pytest-xdist>=3.5,<4",
            "ruff>=0.12",
        ],
    },
    entry_points={
        "console_scripts": ["textdet = textdet.cli.main:main"],
        "textdet.methods": ["CoreText = core_text", "ContrastiveEast = east_contrast"],
    },
)
