from pathlib import Path

from setuptools import find_packages, setup


def files(folder: str, *patterns: str) -> list[str]:
    return sorted(str(path) for pattern in patterns for path in Path(folder).glob(pattern))


setup(
    name="smartpc",
    version="0.1.0",
    description="Names the objects that a robot sees in 3D, and adapts to the sensor as it runs.",
    license="Apache-2.0",
    python_requires=">=3.10",  # a node runs under its distribution's Python, and this is Humble's
    packages=find_packages(include=["smartpc*"]),
    # These folders are links to models/ and config/recipes/, so that every kind of install finds them.
    package_data={"smartpc": ["models/*"], "smartpc_pretrain": ["recipes/*", "datasets/*.yaml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/smartpc"]),
        ("share/smartpc", ["package.xml"]),
        ("share/smartpc/launch", files("launch", "*.py")),
        ("share/smartpc/config", files("config", "*.yaml", "*.xml", "*.rviz")),
    ],
    install_requires=[
        "coverage>=7.6.1",  # numba fails to import beside an older one, such as ROS's test tools bring
        "h5py",
        "jinja2",
        "laspy[lazrs]>=2.5",
        "matplotlib>=3.7",
        "numba>=0.59",
        "numpy>=1.23",
        "onnx",
        "onnxruntime>=1.17",
        "open3d-cpu>=0.20; sys_platform == 'linux' and platform_machine == 'x86_64'",
        "open3d>=0.20; sys_platform != 'linux' or platform_machine != 'x86_64'",
        "pillow",
        "psutil",
        "python-neo-lzf",
        "PyYAML",
        "rosbags>=0.11.9,<0.12",  # salvage.py uses its record parsers
        "safetensors>=0.4",
        "scipy>=1.11",  # Ubuntu 22.04's doesn't support numpy 1.26
        "torch>=2.5,<2.17",
        "tqdm",
        "trimesh>=4",
    ],
    extras_require={"test": ["pytest", "hypothesis", "pypcd4"]},
    entry_points={
        "console_scripts": [
            "smartpc = smartpc_tools.cli:main",
            "smartpc-pretrain = smartpc_pretrain.cli:main",
            "classifier_node = smartpc_ros.classifier_node:main",
            "segmenter_node = smartpc_ros.segmenter_node:main",
        ]
    },
)
