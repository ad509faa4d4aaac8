#include "grade/student.h"

#include "grade/text.h"
#include "grade/upload.h"

/* In characters, so that a file named after both fits in 255 bytes. */
enum { LONGEST_NAME = 50, LONGEST_ID = 40, LONGEST_WIDE_ID = 10 };

static void upload_free(void *data)
{
    Upload *upload = data;
    g_free(upload->path);
    g_free(upload->name);
    g_free(upload);
}

static char *fit_for_file(const char *text, glong longest)
{
    char *line = g_strdelimit(g_strstrip(text_line(text)), "/", '-');
    *g_utf8_offset_to_pointer(line, MIN(g_utf8_strlen(line, -1), longest)) = '\0';
    return line;
}

void student_rename(Student *student, const char *name)
{
    g_autofree char *safe = fit_for_file(name, LONGEST_NAME);
    g_free(student->name);
    g_free(student->spelling);
    student->name = g_strdup(*safe && *safe != '.' && *name != '/' ? safe : "student");
    student->spelling = g_strstrip(text_line(name));
    identity_add_name(student->identity, name);
    if (!*student->id)
        identity_add_handle(student->identity, name);
}

Student *student_new(const char *name, const char *id, Site site)
{
    Student *student = g_new0(Student, 1);
    student->id = fit_for_file(id, g_str_is_ascii(id) ? LONGEST_ID : LONGEST_WIDE_ID);
    student->site = site;
    student->identity = identity_new();
    student->uploads = g_ptr_array_new_with_free_func(upload_free);
    student->overrides = g_ptr_array_new();
    identity_add_handle(student->identity, id);
    student_rename(student, name);
    return student;
}

Student *student_new_member(const Student *group, const char *name, const char *id)
{
    Student *member = student_new(name, id, SITE_NONE);
    g_ptr_array_unref(member->uploads);
    member->uploads = g_ptr_array_ref(group->uploads);
    member->group = group;
    member->late_days = group->late_days;
    member->time = group->time;
    return member;
}

void student_free(void *data)
{
    Student *student = data;
    g_ptr_array_unref(student->overrides);
    g_ptr_array_unref(student->uploads);
    identity_free(student->identity);
    g_free(student->warning);
    g_free(student->doubt);
    g_free(student->listed_as);
    g_free(student->id);
    g_free(student->spelling);
    g_free(student->name);
    g_free(student);
}

void student_add_upload(Student *student, const char *path, const char *name)
{
    Upload *upload = g_new(Upload, 1);
    *upload = (Upload){g_strdup(path), g_strdup(name)};
    g_ptr_array_add(student->uploads, upload);
}

void student_doubt(Student *student, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!student->doubt)
        student->doubt = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

char *student_label(const char *name, const char *id)
{
    g_autofree char *suffix = g_strdup_printf(" (%s)", id);
    return g_strconcat(name, !*id || g_str_has_suffix(name, suffix) ? "" : suffix, NULL);
}
