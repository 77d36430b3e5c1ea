#include "engine/cli/run.h"

#include "engine/input/operator_text.h"
#include "schemas/util/file.h"
#include "schemas/util/number.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct operator_writer {
    const char *path;
    char *partial; /* NULL when the path is written through */
    FILE *stream;
    enum basis basis;
    struct buffer term;
    size_t written;
};

static bool writer_open(struct operator_writer *writer, struct error *error)
{
    struct stat status;
    if (strcmp(writer->path, "-") == 0) {
        writer->stream = stdout;
    } else if (lstat(writer->path, &status) == 0 && !S_ISREG(status.st_mode)) {
        writer->stream = fopen(writer->path, "w");
    } else {
        writer->partial = string_format("%s.partial-%ld", writer->path, (long)getpid());
        writer->stream = fopen(writer->partial, "wx");
        if (writer->stream)
            file_copy_access(writer->path, fileno(writer->stream));
    }
    return writer->stream || error_errno(error, STATUS_INCOMPLETE, "cannot write %s", writer->path);
}

static bool write_term(const uint16_t *bits, uint32_t count, double coeff, void *context,
                       struct error *error)
{
    struct operator_writer *writer = context;
    if (coeff == 0)
        return true;
    buffer_clear(&writer->term);
    term_format(writer->basis, bits, count, &writer->term);
    writer->written++;
    return fprintf(writer->stream, "%s %s\n", number_format_real(coeff).text, writer->term.data) >
               0 ||
           error_errno(error, STATUS_INCOMPLETE, "cannot write %s", writer->path);
}

static bool writer_close(struct operator_writer *writer, bool ok, struct error *error)
{
    if (writer->stream) {
        if (ok && writer->written == 0)
            fputs("0 I\n", writer->stream);
        bool closed = (writer->stream == stdout ? fflush(stdout) : fclose(writer->stream)) == 0;
        if (ok && (!closed || (writer->partial && rename(writer->partial, writer->path) != 0)))
            ok = error_errno(error, STATUS_INCOMPLETE, "cannot write %s", writer->path);
        if (!ok && writer->partial)
            unlink(writer->partial);
    }
    free(writer->partial);
    buffer_release(&writer->term);
    return ok;
}

bool operator_file_write(struct run_state *run, struct error *error)
{
    struct operator_writer writer = {.path = run->operator_path, .basis = run->problem->basis};
    progress_line_clear(&run->progress.line);
    bool ok = ranks_agree(run->ranks, run->ranks->rank != 0 || writer_open(&writer, error), error);
    if (writer.stream)
        fprintf(writer.stream, OPERATOR_TEXT_MARK "basis=%s sites=%u\n", basis_name(writer.basis),
                run->problem->sites);
    ok = ok && core_visit_terms(run->core, write_term, &writer, error);
    return ranks_agree(run->ranks, writer_close(&writer, ok, error), error);
}
