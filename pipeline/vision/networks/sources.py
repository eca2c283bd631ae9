"""The networks that methods run."""

from pipeline.vision.networks.weights import WeightsSource

DINOV2_SMALL = WeightsSource(
    repository="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    files=("model.safetensors",),
    size="88 MB",
    setting="ICONIC_DEEP_WEIGHTS",
)
SIGLIP = WeightsSource(
    repository="google/siglip2-base-patch16-224",
    revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    files=("model.safetensors", "tokenizer.json"),
    size="1.5 GB",
    setting="ICONIC_NAMED_WEIGHTS",
)
