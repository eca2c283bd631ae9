from typing import Any

from django import template

from pipeline.boxes.precedence import counting_ids
from pipeline.models import Photo

register = template.Library()


@register.inclusion_tag("pipeline/photo_boxes.html")
def photo_boxes(photo: Photo) -> dict[str, Any]:
    """Every box on a photo's image, whatever its label; those that count come first."""
    counting = counting_ids([photo.image_id])
    boxes = photo.image.boxes.select_related("category", "box_import").order_by("-dated", "-pk")
    in_order = sorted(boxes, key=lambda box: box.pk not in counting)
    return {"image": photo.image, "boxes": in_order, "counting": counting}
