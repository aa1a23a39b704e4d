// The numbers of DWARF that line tables use, for the writer and the reader.

export enum LineOp {
  Extended,
  Copy,
  AdvanceAddress,
  AdvanceLine,
  SetFile,
  SetColumn,
  AddConstant = 8,
  AddFixed,
}

export enum ExtendedOp {
  EndSequence = 1,
  SetAddress,
}

export enum Form {
  Address = 0x01,
  Data2 = 0x05,
  Data4,
  Data8,
  String,
  Block,
  Data1 = 0x0b,
  StringOffset = 0x0e,
  Unsigned,
  SectionOffset = 0x17,
  Data16 = 0x1e,
  LineStringOffset,
}
