import errno
import os
from io import BytesIO

import pytest
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from pipeline.jobs import execution, stages
from pipeline.models import Category, Run
from pipeline.storage import local
from pipeline.storage.photos import original_name, read_original, save_original


class FillsTheDisk(File):
    def chunks(self, chunk_size=None):
        yield b"half"
        raise OSError(errno.ENOSPC, "No space left on device")


def test_failed_save_leaves_the_old_file_and_no_debris():
    save_original("abc", b"whole")
    with pytest.raises(OSError, match="No space"):
        default_storage.save(original_name("abc"), FillsTheDisk(BytesIO()))
    assert read_original("abc") == b"whole"
    assert [path.name for path in settings.MEDIA_ROOT.glob("*/*/*")] == ["abc"]


def test_file_saved_outside_a_job_is_synced_with_its_folder(monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append(os.fstat(file).st_ino))
    save_original("abc", b"whole")
    path = settings.MEDIA_ROOT / original_name("abc")
    assert synced == [path.stat().st_ino, path.parent.stat().st_ino]


def test_chunks_files_are_flushed_before_its_rows_are_written(db):
    run = Run.objects.create(category=Category.objects.create(name="tulip"), method="random")
    claim = execution.claim_chunk(stages.begin_stage(run, 0)[0].pk, "test")
    with local.flushing_together():
        save_original("abc", b"whole")
        assert len(local.unflushed.get()) == 1
        with claim.holding():
            assert local.unflushed.get() == []
