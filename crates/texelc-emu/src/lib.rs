//! Internal to texelc, with no stable interface: wave emulator, texture unit and IR interpreter.
