"""Make a batch of the same study in Turkle, and print its id and a session for each rater."""

import json
import sys

import django
from django.core.management import call_command

TILE = '<label><input type="checkbox" name="photo" value="N"><img src="${photoN}"></label>'


def main(raters: int, categories: int, photos: int) -> None:
    django.setup()
    from django.contrib.auth.models import User
    from django.test import Client
    from turkle.models import Batch, Project, Task

    call_command("migrate", verbosity=0)
    tiles = "\n".join(TILE.replace("N", str(n)) for n in range(photos))
    project = Project(name="Picks", html_template="<h1>${category}</h1>" + tiles)
    project.process_template()
    project.save()
    batch = Batch.objects.create(project=project, name="Picks", assignments_per_task=raters)
    for category in range(categories):
        fields = {f"photo{n}": f"/photos/{category}/{n}.jpg" for n in range(photos)}
        Task.objects.create(batch=batch, input_csv_fields={"category": str(category), **fields})
    sessions = []
    for number in range(raters):
        client = Client()
        client.force_login(User.objects.create(username=f"simulated-{batch.pk}-{number}"))
        sessions.append(client.cookies["sessionid"].value)
    print(json.dumps({"batch": batch.pk, "sessions": sessions}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
