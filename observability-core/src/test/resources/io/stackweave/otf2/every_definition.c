/* Has libotf2 write every kind of global definition, and prints each one's arguments.
 * Usage: every_definition DIRECTORY. The references make sense, so that otf2-print follows them. */
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(type, ...) (sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define LIST(type, ...) \
  COUNT(type, __VA_ARGS__), (type[]) { __VA_ARGS__ }
#define VALUE(type, bits) \
  type, (OTF2_AttributeValue) { .uint64 = (uint64_t)(bits) }
#define IO_PROPERTY(key, type, bits)                                \
  1, (uint8_t[]){key}, (uint8_t[]){type}, (OTF2_AttributeValue[]) { \
    { .uint64 = bits }                                              \
  }
#define DEFINE(kind, ...) \
  (puts(#kind " " #__VA_ARGS__), check(OTF2_GlobalDefWriter_Write##kind(writer, __VA_ARGS__)))

enum { STRINGS = 9000, CHUNK = 256 << 10, MEMBERS = 300 };

static void check(OTF2_ErrorCode code) {
  if (code != OTF2_SUCCESS) exit(1);
}

static OTF2_FlushType flush(void *data, OTF2_FileType type, OTF2_LocationRef location, void *caller,
                            bool last) {
  (void)data, (void)type, (void)location, (void)caller, (void)last;
  return OTF2_FLUSH;
}

/* Lengths on both sides of 255, where a record's length takes its long form; several chunks. */
static void define_strings(OTF2_GlobalDefWriter *writer) {
  for (int id = 0; id < STRINGS; id++) {
    char text[400];
    snprintf(text, sizeof text, "é😀%0*d", id < 100 ? 1 : id % 300, id);
    check(OTF2_GlobalDefWriter_WriteString(writer, id, text));
    printf("String %d\n", id);
  }
}

static void define_system(OTF2_GlobalDefWriter *writer) {
  DEFINE(ClockProperties, 1000000000, 5000000000, 77, 1700000000000000000);
  DEFINE(Paradigm, 4, 11, 0);
  DEFINE(ParadigmProperty, 4, 1, VALUE(11, 12));
  DEFINE(IoParadigm, 0, 13, 14, 1, 0, IO_PROPERTY(0, 11, 15));
  DEFINE(Attribute, 0, 16, 17, 4);
  DEFINE(SystemTreeNode, 0, 18, 19, -1);
  DEFINE(SystemTreeNode, 1, 20, 21, 0);
  DEFINE(SystemTreeNodeProperty, 1, 22, VALUE(11, 8000));
  DEFINE(SystemTreeNodeDomain, 1, 3);
  DEFINE(LocationGroup, 0, 23, 1, 1, -1);
  DEFINE(LocationGroup, 1, 24, 2, 0, 0);
  DEFINE(LocationGroupProperty, 1, 25, VALUE(4, -1));
  DEFINE(Location, 5000000000, 26, 1, 0, 0);
  DEFINE(Location, 5000000001, 27, 3, 12345678901, 1);
  DEFINE(LocationProperty, 5000000000, 28, VALUE(1, 255));
  DEFINE(LocationProperty, 5000000000, 29, VALUE(2, 65534));
  DEFINE(LocationProperty, 5000000000, 30, VALUE(3, 4294967295));
  DEFINE(LocationProperty, 5000000000, 31, VALUE(4, 4294967295));
  DEFINE(LocationProperty, 5000000000, 32, VALUE(5, -128));
  DEFINE(LocationProperty, 5000000000, 33, VALUE(6, -2));
  DEFINE(LocationProperty, 5000000000, 34, VALUE(7, -1));
  DEFINE(LocationProperty, 5000000000, 35, VALUE(7, -2147483648));
  DEFINE(LocationProperty, 5000000000, 36, VALUE(8, -5000000000));
  DEFINE(LocationProperty, 5000000000, 37, VALUE(9, 1069547520));
  DEFINE(LocationProperty, 5000000000, 38, VALUE(10, 4612811918334230528));
  DEFINE(LocationProperty, 5000000000, 39, VALUE(13, 5000000001));
  DEFINE(LocationProperty, 5000000000, 40, VALUE(25, 1));
}

static void define_code(OTF2_GlobalDefWriter *writer) {
  DEFINE(Region, 0, 41, 42, 43, 3, 4, 2, 44, 256, 70000);
  DEFINE(Region, 1, 45, 46, 47, 1, 21, 0, -1, 0, 0);
  DEFINE(Callsite, 0, 48, 99, 1, 0);
  DEFINE(Callpath, 0, -1, 1);
  DEFINE(Callpath, 1, 0, 1);
  DEFINE(Parameter, 0, 49, 1);
  DEFINE(CallpathParameter, 1, 0, VALUE(8, -7));
  DEFINE(SourceCodeLocation, 0, 50, 4711);
  DEFINE(CallingContext, 0, 1, -1, -1);
  DEFINE(CallingContext, 1, 1, 0, -1);
  DEFINE(CallingContext, 2, 0, -1, 1);
  DEFINE(CallingContextProperty, 2, 51, VALUE(14, 1));
  DEFINE(InterruptGenerator, 0, 52, 0, 1, -9, 10000000);
}

static void define_groups(OTF2_GlobalDefWriter *writer) {
  DEFINE(Group, 0, 53, 4, 4, 0, LIST(uint64_t, 5000000000, 5000000001));
  DEFINE(Group, 1, 54, 5, 4, 0, LIST(uint64_t, 1, 0));
  DEFINE(Group, 2, 55, 5, 4, 1, LIST(uint64_t, 0));
  uint64_t members[MEMBERS] = {0};
  check(OTF2_GlobalDefWriter_WriteGroup(writer, 3, 56, 2, 0, 0, MEMBERS, members));
  printf("Group 3 56 2 0 0");
  for (int i = 0; i < MEMBERS; i++) printf(" 0");
  puts("");
  DEFINE(Comm, 0, 57, 1, -1, 1);
  DEFINE(Comm, 1, 58, 2, 0, 0);
  DEFINE(InterComm, 2, 59, 1, 2, 0, 1);
  DEFINE(RmaWin, 0, 60, 1, 0);
  DEFINE(CartDimension, 0, 61, 2, 1);
  DEFINE(CartDimension, 1, 62, 300, 0);
  DEFINE(CartTopology, 0, 63, 0, LIST(uint32_t, 1, 0));
  DEFINE(CartCoordinate, 0, 1, LIST(uint32_t, 299, 1));
}

static void define_metrics_and_files(OTF2_GlobalDefWriter *writer) {
  DEFINE(MetricMember, 0, 64, 65, 3, 17, 8, 1, -3, 66);
  DEFINE(MetricMember, 1, 67, 68, 2, 0, 10, 0, 20, 69);
  DEFINE(MetricClass, 0, LIST(uint32_t, 1, 0), 2, 1);
  DEFINE(MetricClass, 1, LIST(uint32_t, 0), 0, 2);
  DEFINE(MetricInstance, 2, 0, 5000000001, 2, 1);
  DEFINE(MetricClassRecorder, 1, 5000000000);
  DEFINE(IoRegularFile, 0, 70, 1);
  DEFINE(IoDirectory, 1, 71, 0);
  DEFINE(IoFileProperty, 1, 72, VALUE(3, 493));
  DEFINE(IoHandle, 0, 73, 1, 0, 2, -1, -1);
  DEFINE(IoHandle, 1, 74, -1, 0, 1, 1, 0);
  DEFINE(IoPreCreatedHandleState, 1, 2, 6);
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  OTF2_Archive *archive = OTF2_Archive_Open(argv[1], "other", OTF2_FILEMODE_WRITE, CHUNK, CHUNK,
                                            OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  OTF2_FlushCallbacks callbacks = {.otf2_pre_flush = flush};
  check(OTF2_Archive_SetFlushCallbacks(archive, &callbacks, NULL));
  check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
  check(OTF2_Archive_SetCreator(archive, "another tool"));
  check(OTF2_Archive_SetProperty(archive, "TOOL::MODE", "test", false));
  OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(archive);
  define_strings(writer);
  define_system(writer);
  define_code(writer);
  define_groups(writer);
  define_metrics_and_files(writer);
  check(OTF2_Archive_Close(archive));
  return 0;
}
