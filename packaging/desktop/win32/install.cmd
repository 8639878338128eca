@echo off
rem For this user: projects and models open with a double click. The folder must stay where it is.
setlocal
set "program=%~dp0tagstudio-window.exe"
set "classes=HKCU\Software\Classes"
for %%s in (tagstudio tsmodel) do (
  reg add "%classes%\.%%s" /ve /d "TagStudio.%%s" /f
  reg add "%classes%\TagStudio.%%s\DefaultIcon" /ve /d "\"%program%\",0" /f
  reg add "%classes%\TagStudio.%%s\shell\open\command" /ve /d "\"%program%\" \"%%1\"" /f
)
