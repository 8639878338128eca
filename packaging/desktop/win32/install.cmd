@echo off
rem For this user: projects and models open with a double click. The folder must stay where it is.
setlocal
set "program=%~dp0tagstudio-window.exe"
set "classes=HKCU\Software\Classes"
for %%s in (tagstudio tsmodel) do (
  reg add "%classes%\.%%s" /ve /d "TagStudioAudio.%%s" /f
  reg add "%classes%\TagStudioAudio.%%s\DefaultIcon" /ve /d "\"%program%\",0" /f
  reg add "%classes%\TagStudioAudio.%%s\shell\open\command" /ve /d "\"%program%\" \"%%1\"" /f
)
